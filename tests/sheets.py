"""A grade sheet of each LMS. Everyone in them is made up."""

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),HW (4567),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,24.00,(read only)
"Doe, Jane",1234,S001,jdoe,Sec 1,4.50,,90.00
"Núñez, José",1235,S002,jn,"Sec 1, lab",EX,,
"Roe, Sam",1236,S003,sroe,Sec 1,1.00,EX,
"=Poe, Al",1237,S004,apoe,Sec 2,,,
"Student, Test",999,,f3a9,Sec 1,,,
"""
MOODLE = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 4711","Jane Doe",jdoe@example.edu,"Submitted for grading - 9 hours 26 mins late",,12.00,Yes,"Friday, 5 December 2025, 9:26 PM",-,"two
lines"
"Participant 4712","Jane Doe",jane2@example.edu,"Submitted for grading",,12.00,Yes,"Thursday, 4 December 2025, 9:26 AM",-,
"""
MOODLE_IN_GERMAN = """ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)
Teilnehmer/in4711;Jane Doe;jdoe@example.edu;Abgegeben;;12,00;Ja;-;-
Teilnehmer/in4712;Jane Doe;jane2@example.edu;Abgegeben;;12,00;Ja;-;-
"""
BRIGHTSPACE = """OrgDefinedId,Username,Last Name,First Name,HW Points Grade <Numeric MaxPoints:12 Weight:5>,End-of-Line Indicator\r
#0011,#jdoe,Doe,Jane,,#\r
#0012,#jn,Núñez,José,,#\r
"""
BLACKBOARD = """"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"HW [Total Pts: 12 Score] |88"\r
"Doe"\t"Jane"\t"j_doe"\t"0011"\t"Needs Grading"\r
"Núñez"\t"José"\t"jn"\t"0012"\t""\r
"""
